"""Calls of TensorFlow's ops, at least one for each shape rule."""

import numpy as np


def calls(tf, x):
    """Adds them to the current graph. `x(*sizes)` gives an input, whose first size may be hidden."""
    for add in [
        elementwise,
        shapes,
        slices,
        gathers,
        products,
        windows,
        layers,
        media,
        records,
        state,
        control_flow,
    ]:
        add(tf, tf.raw_ops, x)


def elementwise(tf, raw, x):
    for op in [
        tf.abs,
        tf.nn.relu6,
        tf.math.erf,
        tf.identity,
        tf.zeros_like,
        tf.ones_like,
        tf.nn.l2_loss,
        tf.cumsum,
    ]:
        op(x(2, 3))
    for op in [tf.add, tf.pow, tf.less, tf.equal, tf.math.squared_difference, tf.complex]:
        op(x(2, 1, 3), x(4, 1))
    raw.NotEqual(x=x(2, 3), y=np.float32([[0]]), incompatible_shape_error=False)
    tf.add_n([x(2, 3), x(2, 3)])
    tf.identity_n([x(2), x(3, 4)])
    tf.ensure_shape(x(2, 3), [2, None])
    tf.bitcast(tf.bitcast(x(2, 3), tf.uint8), tf.int32)
    tf.where(x(2) > 0, x(2, 3), x(2, 3))
    tf.where_v2(x(3) > 0, x(2, 1), 0.0)
    quantized = tf.quantization.quantize(x(2, 3), 0.0, 1.0, tf.quint8)
    tf.quantization.dequantize(*quantized)
    tf.fake_quant_with_min_max_vars(x(2, 3), 0.0, 1.0)


def shapes(tf, raw, x):
    sizes = raw.Shape(input=x(2, 6, 4))
    tf.reshape(x(2, 6, 4), [sizes[0], sizes[1] * 2, sizes[2] // 2])
    tf.reshape(x(2, 6, 4), tf.concat([[-1], [tf.reduce_prod(sizes[1:])]], 0))
    tf.reshape(x(2, 6, 4), [4, -1])
    tf.fill(tf.cast(tf.floor(tf.cast(sizes[1:], tf.float32) * 1.5), tf.int32), 1.0)
    tf.fill([raw.Size(input=x(2, 3)), raw.Rank(input=x(2, 3)), tf.maximum(-sizes[1] % 4, 1)], 0)
    tf.fill(tf.where_v2(sizes > 4, sizes, 1), 0)
    tf.fill(tf.gather(tf.reverse(sizes, [0]), [1, 0]), 0)
    tf.fill(tf.tile(tf.unstack(tf.reshape(sizes[1:], [2, 1]))[1], [2]), 0)
    tf.fill(tf.split(sizes, [1, -1])[1], 0)
    tf.fill(raw.BroadcastArgs(s0=sizes, s1=[1, 4]), 0)
    tf.transpose(x(2, 3, 4), tf.invert_permutation([2, 0, 1]))
    tf.fill(tf.pad(sizes[1:], [[1, 2]], constant_values=1), 0)
    tf.image.resize(x(2, 8, 6, 3), [5, 5], preserve_aspect_ratio=True)
    tf.transpose(x(2, 3, 4))
    tf.reduce_sum(x(2, 3, 4), tf.setdiff1d(tf.range(3), [1])[0])
    raw.ShapeN(input=[x(2, 3), x(4)], out_type=tf.int64)
    tf.squeeze(x(2, 1, 3, 1), [-1])
    tf.squeeze(x(2, 1, 3, 1))
    tf.expand_dims(x(2, 3), -1)
    tf.tile(x(2, 3), [2, 3])
    tf.broadcast_to(x(2, 1), [3, 2, 5])
    tf.pad(x(2, 3), [[1, 0], [2, 1]], "REFLECT")
    tf.pad(x(2, 3), [[1, 0], [2, 1]], constant_values=1)
    tf.depth_to_space(tf.space_to_depth(x(2, 4, 6, 3), 2), 2)
    tf.batch_to_space_nd(tf.space_to_batch_nd(x(2, 5, 3), [3], [[1, 0]]), [3], [[0, 2]])
    raw.BatchToSpace(
        input=raw.SpaceToBatch(input=x(2, 4, 3, 1), paddings=[[0, 0], [1, 0]], block_size=2),
        crops=[[1, 0], [0, 0]],
        block_size=2,
    )
    tf.range(7, 0, -2)
    tf.range(1.0, 9.0, 3.0)
    raw.LinSpace(start=0.0, stop=1.0, num=5)
    tf.one_hot(tf.argmax(x(2, 3, 4), 1), 5, axis=1)
    tf.random.uniform(sizes)
    tf.random.stateless_normal(sizes, [1, 2])
    tf.random.categorical(x(2, 3), 4)
    tf.placeholder_with_default(x(2, 3), [None, 3])


def slices(tf, raw, x):
    x(2, 5, 7)[..., None, 1:-1:2]
    x(2, 5, 7)[-1, ::-1]
    tf.slice(x(2, 5, 7), [1, 2, 0], [1, -1, 3])
    tf.split(x(2, 6), 3, -1)
    tf.split(x(2, 6), [1, -1, 2], 1)
    tf.unstack(x(2, 3, 4), axis=-2)
    tf.stack([x(2, 3), x(2, 3)], -1)
    tf.concat([x(2, 3), x(2, 4)], -1)
    raw.Concat(concat_dim=0, values=[x(2, 3), x(4, 3)])
    tf.concat([x(2, 3), np.zeros((0, 3), np.float32)], 0)


def gathers(tf, raw, x):
    def ids(*sizes):
        return tf.cast(x(*sizes), tf.int32)

    tf.gather(x(5, 4, 3), ids(2, 6), axis=1)
    tf.gather(x(2, 4, 3), ids(2, 6), axis=2, batch_dims=1)
    raw.Gather(params=x(5, 4), indices=ids(3))
    tf.gather_nd(x(5, 4, 3), ids(6, 2))
    tf.scatter_nd(ids(6, 1), x(6, 3), [4, 3])
    tf.tensor_scatter_nd_update(x(4, 3), ids(6, 1), x(6, 3))
    raw.SparseToDense(sparse_indices=[[0, 1]], output_shape=[2, 3], sparse_values=1, default_value=0)
    tf.segment_sum(x(3, 4), [0, 0, 1])
    tf.unsorted_segment_sum(x(3, 4), ids(3), 5)
    tf.dynamic_partition(x(3, 4), ids(3), 2)
    tf.fill(tf.dynamic_stitch([[0, 1, 2], [1]], [[4, 5, 6], [1]]), 0)
    tf.where(x(2, 3) > 0)
    tf.unique_with_counts(x(4))
    tf.nn.top_k(x(2, 5), 3)
    tf.searchsorted(x(2, 5), x(2, 3))
    tf.nn.in_top_k(x(2, 5), ids(2), 1)


def products(tf, raw, x):
    tf.reduce_mean(x(2, 3, 4), [-1, 1], keepdims=True)
    tf.reduce_max(x(2, 3, 4))
    tf.matmul(x(3, 2), x(4, 3), transpose_a=True, transpose_b=True)
    tf.matmul(x(2, 1, 3, 4), x(5, 6, 4), adjoint_b=True)
    raw.BatchMatMul(x=x(2, 3, 4), y=x(2, 4, 5))
    tf.einsum("...qd,...kd->...qk", x(2, 3, 4, 5), x(2, 3, 6, 5))
    tf.tensordot(x(2, 3, 4), tf.ones([4, 5]), 1)
    tf.linalg.slogdet(x(2, 3, 3))
    squares = tf.linalg.diag(x(2, 3))
    tf.linalg.solve(tf.linalg.inv(squares), x(2, 3, 4))
    tf.linalg.eigh(squares)
    tf.linalg.diag_part(x(2, 3, 4))
    tf.linalg.qr(x(2, 4, 3))
    tf.linalg.svd(x(2, 3, 4))
    raw.MatrixDiag(diagonal=x(2, 3))


def windows(tf, raw, x):
    for padding in ["SAME", "VALID"]:
        image, volume, weights = x(2, 9, 8, 4), x(2, 5, 6, 7, 2), x(3, 2, 4, 6)
        for result in [
            tf.nn.conv2d(image, weights, [1, 2, 3, 1], padding),
            tf.nn.depthwise_conv2d_native(image, weights, [1, 2, 2, 1], padding),
            tf.nn.max_pool(image, [1, 3, 2, 1], [1, 2, 2, 1], padding),
            tf.nn.avg_pool(image, [1, 3, 2, 1], [1, 2, 1, 1], padding),
        ]:
            tf.gradients(result, [image, weights])
        tf.nn.conv2d(image, weights, [1] * 4, padding, dilations=[1, 2, 3, 1])
        tf.nn.conv3d(volume, x(2, 3, 1, 2, 4), [1, 2, 1, 2, 1], padding)
        tf.nn.max_pool3d(volume, [1, 2, 2, 3, 1], [1, 2, 1, 2, 1], padding)
        tf.nn.max_pool_with_argmax(image, [1, 2, 2, 1], [1, 2, 2, 1], padding)
        raw.MaxPoolV2(input=image, ksize=[1, 2, 3, 1], strides=[1, 2, 2, 1], padding=padding)
        tf.nn.dilation2d(image, x(2, 3, 4), [1, 2, 1, 1], [1, 1, 2, 1], padding)
        tf.extract_image_patches(image, [1, 2, 3, 1], [1, 2, 1, 1], [1, 2, 2, 1], padding)
    tf.nn.conv2d(image, weights, [1, 2, 2, 1], [[0, 0], [1, 2], [0, 3], [0, 0]])
    tf.nn.conv2d_transpose(x(2, 4, 4, 6), weights, [2, 8, 8, 4], [1, 2, 2, 1])
    tf.nn.lrn(image)


def layers(tf, raw, x):
    image, bias = x(2, 5, 6, 3), x(3)
    normalized = tf.nn.fused_batch_norm(tf.nn.bias_add(image, bias), bias, bias)[0]
    tf.gradients(
        tf.reduce_mean(tf.concat([tf.nn.relu(normalized) * bias, image], 1)[:, 1:], 2), [image, bias]
    )
    tf.nn.fused_batch_norm(image, bias, bias, bias, bias, is_training=False)
    tf.nn.bias_add(x(2, 3, 5, 6), bias, "NCHW")
    tf.nn.softmax(x(2, 3))
    raw.SoftmaxCrossEntropyWithLogits(features=x(2, 3), labels=x(2, 3))
    raw.SparseSoftmaxCrossEntropyWithLogits(features=x(2, 3), labels=[0, 1])
    cell = {
        "cs_prev": x(2, 4),
        "h_prev": x(2, 4),
        "w": x(7, 16),
        "wci": x(4),
        "wcf": x(4),
        "wco": x(4),
        "b": tf.ones([16]),
    }
    raw.LSTMBlockCell(x=x(2, 3), **cell)
    raw.BlockLSTM(seq_len_max=np.int64(5), x=x(5, 2, 3), **cell)
    raw.GRUBlockCell(x=x(2, 3), h_prev=x(2, 4), w_ru=x(7, 8), w_c=x(7, 4), b_ru=x(8), b_c=x(4))


def media(tf, raw, x):
    image = x(2, 4, 5, 3)
    tf.gradients(tf.image.resize_bilinear(image, [7, 9]), image)
    raw.ImageProjectiveTransformV2(
        images=image, transforms=x(1, 8), output_shape=[6, 7], interpolation="NEAREST"
    )
    tf.image.crop_and_resize(x(2, 4, 5, 3), x(3, 4), [0, 1, 1], [2, 6])
    raw.NonMaxSuppressionV4(
        boxes=x(5, 4),
        scores=x(5),
        max_output_size=3,
        iou_threshold=0.5,
        score_threshold=0.0,
        pad_to_max_output_size=True,
    )
    tf.image.non_max_suppression_with_scores(x(5, 4), x(5), 3)
    tf.image.combined_non_max_suppression(x(2, 5, 1, 4), x(2, 5, 3), 2, 9, pad_per_class=True)
    tf.decode_raw(tf.constant(["abcd"]), tf.int16)
    tf.image.decode_jpeg(tf.image.encode_jpeg(tf.cast(x(4, 5, 3), tf.uint8)), 3)
    audio = raw.DecodeWav(
        contents=raw.EncodeWav(audio=x(900, 1), sample_rate=8000), desired_channels=1, desired_samples=800
    )
    raw.Mfcc(
        spectrogram=raw.AudioSpectrogram(input=audio.audio, window_size=200, stride=70), sample_rate=8000
    )
    tf.signal.irfft(tf.signal.rfft(x(2, 10), [8]), [8])
    tf.strings.join([tf.as_string(x(2, 3)), "a"])


def records(tf, raw, x):
    features = {
        "dense": tf.io.FixedLenFeature([2], tf.float32, [0, 0]),
        "sparse": tf.io.VarLenFeature(tf.int64),
        "ragged": tf.io.RaggedFeature(tf.string),
    }
    tf.io.parse_example(["", "", ""], features)
    tf.io.parse_single_example("", features)
    tf.io.decode_csv(["1,2", "3,4"], [0, 0.0])
    tf.strings.reduce_join(tf.as_string(x(2, 3)), 1)
    tf.string_split(["a b", "c"])
    sparse = tf.sparse.reorder(tf.SparseTensor([[0, 1], [2, 0]], x(2), [3, 4]))
    tf.sparse.reshape(sparse, [2, 3, 2])
    tf.sparse.fill_empty_rows(sparse, 0.0)
    tf.sparse.sparse_dense_matmul(sparse, x(5, 3), adjoint_a=True, adjoint_b=True)


def state(tf, raw, x):
    resource = tf.Variable(np.ones((5, 3), np.float32), use_resource=True)
    resource.sparse_read([[1, 2]])
    raw.VariableShape(input=resource.handle)
    tf.assign_add(resource, x(5, 3))
    reference = tf.Variable(np.ones((5, 3), np.float32), use_resource=False)
    tf.scatter_add(tf.assign(reference, x(5, 3)), [1], x(1, 3))

    kind = {"element_dtype": tf.float32}
    items = raw.TensorListFromTensor(tensor=x(4, 3), element_shape=[-1])
    raw.TensorListStack(input_handle=items, element_shape=-1, num_elements=4, **kind)
    raw.TensorListGather(input_handle=items, indices=[0, 1], element_shape=-1, **kind)
    raw.TensorListPopBack(input_handle=items, element_shape=-1, **kind)
    items = raw.TensorListScatterV2(tensor=x(2, 3), indices=[0, 1], element_shape=[3], num_elements=2)
    raw.TensorListStack(
        input_handle=raw.TensorListResize(input_handle=items, size=1), element_shape=-1, **kind
    )
    items = raw.TensorListReserve(element_shape=[-1, 3], num_elements=2, **kind)
    items = raw.TensorListSetItem(input_handle=items, index=0, item=x(2, 3))
    raw.TensorListGetItem(input_handle=items, index=0, element_shape=[2, -1], **kind)

    handle, flow = raw.TensorArrayV3(size=2, dtype=tf.float32, element_shape=[3], clear_after_read=False)
    flow = raw.TensorArrayScatterV3(handle=handle, indices=[0, 1], value=x(2, 3), flow_in=flow)
    raw.TensorArrayReadV3(handle=handle, index=0, flow_in=flow, dtype=tf.float32)
    raw.TensorArrayGatherV3(handle=handle, indices=[1], flow_in=flow, dtype=tf.float32)
    raw.LookupTableFindV2(
        table_handle=raw.MutableHashTableV2(key_dtype=tf.int64, value_dtype=tf.float32),
        keys=tf.cast(x(2, 3), tf.int64),
        default_value=0.0,
    )


def control_flow(tf, raw, x):
    flag, small, large = tf.reduce_sum(x(2)) > 0, x(2, 3), x(2, 5)
    raw.Merge(inputs=[raw.Switch(data=small, pred=flag)[0], raw.Switch(data=large, pred=flag)[1]])
    tf.function(lambda a: tf.reshape(a, [-1, 1]))(small)
    raw.ToBool(input=small)
    tf.cond(flag, lambda: small, lambda: large)
    tf.switch_case(tf.cast(flag, tf.int32), [lambda: small, lambda: -small])
    tf.while_loop(
        lambda i, *_: i < 2,
        lambda i, grows, stays: (i + 1, tf.concat([grows, grows], 1), stays * 2),
        [0, small, large],
        [tf.TensorShape([]), tf.TensorShape([None, None]), large.shape],
    )
