find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE poise)
target_compile_options(_core PRIVATE ${POISE_WARNINGS})
target_compile_definitions(_core PRIVATE POISE_VERSION="${PROJECT_VERSION}")

nanobind_add_stub(_core_stub MODULE _core OUTPUT _core.pyi
  PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core)
install(TARGETS _core DESTINATION poise)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi DESTINATION poise)
