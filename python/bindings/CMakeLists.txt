find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE poise)
# nanobind optimises for size, which suits all but the inner loops.
set_source_files_properties(lines.cpp tables.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(arrays.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-isystem;${Python_NumPy_INCLUDE_DIRS}")
target_compile_options(_core PRIVATE ${POISE_WARNINGS})
target_compile_definitions(_core PRIVATE POISE_VERSION="${PROJECT_VERSION}")

nanobind_add_stub(_core_stub MODULE _core OUTPUT _core.pyi
  PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core)
install(TARGETS _core DESTINATION poise)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi DESTINATION poise)
