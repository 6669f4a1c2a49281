# Installs the daemon so that the prefix can move to a machine without the toolchain.

install(TARGETS graphlensd DESTINATION bin)
install(TARGETS graphlens-worker graphlens_plugin DESTINATION lib/graphlens)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION share/licenses/graphlens)
install(FILES "${PROJECT_SOURCE_DIR}/protocol/openrpc.json" DESTINATION share/graphlens)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/editors/neovim" DESTINATION share/graphlens)
# The graph view, if it has been built.
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/graphlens" DESTINATION share OPTIONAL)

install(CODE "
  set(daemon \"$<TARGET_FILE:graphlensd>\")
  set(plugin \"$<TARGET_FILE:graphlens_plugin>\")
  set(runtime \"$<TARGET_FILE_DIR:graphlens-worker>/libonnxruntime.so\")
  set(CMAKE_OBJDUMP \"${CMAKE_OBJDUMP}\")
  set(CMAKE_STRIP \"${CMAKE_STRIP}\")
  set(toolchain \"${CMAKE_PREFIX_PATH}\")")
install(SCRIPT "${CMAKE_CURRENT_LIST_DIR}/install_libraries.cmake")
