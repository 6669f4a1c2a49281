add_library(graphlens_numpy STATIC arrays.cpp)
target_link_libraries(graphlens_numpy PUBLIC graphlens_core PRIVATE protobuf::libprotobuf)
