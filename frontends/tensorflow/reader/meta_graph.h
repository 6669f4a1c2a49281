#pragma once

#include "frontends/tensorflow/reader/record_parser.h"

/// What a MetaGraph says of its graph. Its own fields must be the model's `encoded`.
namespace graphlens::tensorflow {

/// The signatures, the tags and the producer.
void parse_meta_graph(Model& model, RecordParser& parser);

/// The nodes that the saver, the collections, the assets and the saved objects refer to.
std::vector<Name> nodes_referred_to(const Model& model);

}  // namespace graphlens::tensorflow
