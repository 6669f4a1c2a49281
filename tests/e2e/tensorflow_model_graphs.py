"""Whole programs, as TensorFlow and Keras write them. Each adds itself to the current graph."""

import numpy as np


def training(tf):
    """A convolutional net with dropout and a switched batch norm, under three optimisers."""
    is_training = tf.placeholder(tf.bool, [])
    images = tf.placeholder(tf.float32, [None, 12, 12, 3])
    x = tf.nn.conv2d(images, tf.get_variable("filter", [3, 3, 3, 8]), [1, 2, 2, 1], "SAME")
    scale, mean = tf.get_variable("scale", [8]), tf.get_variable("mean", [8], trainable=False)
    x = tf.cond(
        is_training,
        lambda: tf.nn.dropout(tf.nn.fused_batch_norm(x, scale, scale)[0], rate=0.5),
        lambda: tf.nn.fused_batch_norm(x, scale, scale, mean, mean, is_training=False)[0],
    )
    x = tf.reduce_mean(tf.nn.max_pool(tf.nn.relu(x), 2, 2, "VALID"), [1, 2])
    labels = tf.placeholder(tf.int32, [None])
    x += tf.nn.embedding_lookup(tf.get_variable("table", [20, 8]), labels)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, x) + tf.losses.huber_loss(x, x * x)
    step = tf.train.get_or_create_global_step()
    rate = tf.train.piecewise_constant(step, [10, 20], [0.1, 0.01, 0.001])
    for optimizer in [tf.train.AdamOptimizer, tf.train.RMSPropOptimizer, tf.train.FtrlOptimizer]:
        optimizer(rate).minimize(loss, step)
    tf.train.ExponentialMovingAverage(0.9).apply([scale])
    tf.metrics.auc(labels > 0, tf.sigmoid(x[:, 0]))
    tf.summary.histogram("scale", scale)
    tf.summary.merge_all()
    tf.train.Saver(sharded=True)


def loops(tf):
    """Nested in each other and in branches, with their gradients."""
    x, weights = tf.placeholder(tf.float32, [None, 5, 4]), tf.get_variable("weights", [4, 4])

    def step(state, row):
        inner = tf.while_loop(lambda i, _: i < 2, lambda i, h: (i + 1, tf.tanh(h @ weights)), [0, state])[1]
        return tf.cond(tf.reduce_sum(row) > 0, lambda: inner + row, lambda: state)

    states = tf.scan(step, tf.transpose(x, [1, 0, 2]), tf.zeros([tf.shape(x)[0], 4]))
    mapped = tf.cond(tf.size(x) > 0, lambda: tf.map_fn(lambda rows: rows @ weights, x), lambda: x)
    chosen = tf.switch_case(tf.shape(x)[0], [lambda: mapped, lambda: -mapped, lambda: x])
    tf.gradients(tf.reduce_sum(states) + tf.reduce_sum(chosen), [weights, x])
    tf.while_loop(
        lambda rows: tf.shape(rows)[0] < 3,
        lambda rows: tf.concat([rows, tf.cond(tf.size(rows) > 0, lambda: rows[-1:], lambda: x[0, :1])], 0),
        [tf.zeros([0, 4])],
        [tf.TensorShape([None, 4])],
    )


def guarded_branches(tf):
    """Branches that would fail at the sizes that never take them."""
    rows = tf.placeholder(tf.float32, [3, 4])
    sizes = tf.function(lambda: tf.shape(rows))()
    tf.cond(sizes[0] > 5, lambda: tf.slice(rows, [0, 0], [5, 4]), lambda: tf.pad(rows, [[0, 2], [0, 0]]))


def input_pipeline(tf):
    features = {
        "image": tf.io.FixedLenFeature([], tf.string),
        "box": tf.io.FixedLenFeature([4], tf.float32),
        "words": tf.io.VarLenFeature(tf.string),
    }

    def decode(record):
        example = tf.io.parse_single_example(record, features)
        image = tf.image.decode_image(example["image"], 3, expand_animations=False)
        image = tf.image.random_flip_left_right(tf.image.resize_image_with_crop_or_pad(image, 8, 8))
        return tf.image.per_image_standardization(image), example["box"]

    records = tf.data.Dataset.from_tensor_slices(["a", "b"]).interleave(tf.data.TFRecordDataset)
    batches = records.shuffle(8).map(decode).filter(lambda _, box: box[0] > 0).padded_batch(2).prefetch(1)
    images, _ = tf.data.make_initializable_iterator(batches).get_next()
    tf.nn.conv2d(images, tf.ones([1, 1, 3, 2]), [1] * 4, "SAME")
    tf.data.Dataset.range(4).reduce(np.int64(0), tf.add)

    words = tf.io.parse_example(tf.placeholder(tf.string, [None]), features)["words"]
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [np.int64(1)]), 0)
    tf.nn.safe_embedding_lookup_sparse([tf.get_variable("table", [2, 3])], table.lookup(words))


def keras_layers(tf):
    """Gives a function to trace, of a batch of images."""
    from keras import Input, Model, layers

    images = Input([12, 12, 3])
    x = layers.SeparableConv2D(8, 3, dilation_rate=2)(images)
    x = layers.BatchNormalization()(layers.Conv2DTranspose(8, 3, 2)(x))
    x = layers.Reshape((-1, 8))(layers.UpSampling2D()(layers.AveragePooling2D(3)(x)))
    x = layers.Conv1D(8, 3, padding="causal", activation="gelu")(x)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True))
    x = layers.Bidirectional(layers.GRU(4, return_sequences=True))(x)
    model = Model(images, layers.Dense(2, "softmax")(layers.LSTM(3)(x)))
    return lambda batch: tf.gradients(model(batch, training=True), batch)


PROGRAMS = [training, loops, guarded_branches, input_pipeline]
