find_package(tomlplusplus CONFIG REQUIRED)

add_library(graphlens_toml STATIC toml.cpp)
target_link_libraries(graphlens_toml PUBLIC graphlens_core PRIVATE tomlplusplus::tomlplusplus)
