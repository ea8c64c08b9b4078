file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(kernel_sources ${sources})
list(FILTER sources EXCLUDE REGEX "_kernels\\.cpp$")
list(FILTER kernel_sources INCLUDE REGEX "_kernels\\.cpp$")
set(baseline_sources ${kernel_sources})
set(avx2_sources ${kernel_sources})
set(avx512_sources ${kernel_sources})
list(FILTER avx512_sources INCLUDE REGEX "/(dense|entropy|power|power_map|search)_kernels")

function(poise_set_up target)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE ${POISE_WARNINGS} -fno-math-errno -fno-trapping-math)
  target_include_directories(${target} SYSTEM PRIVATE
    $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE Eigen=PoiseEigen EIGEN_DONT_PARALLELIZE)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(${target} PRIVATE OpenMP::OpenMP_CXX)
  endif()
endfunction()

# Compiles the kernel files for one instruction set; see core/dispatch.hpp. Kernels are always
# optimised: otherwise standard-library helpers stay out of line, and the linker could share the
# AVX2 copy of one with code that must run anywhere.
function(poise_add_kernels library isa)
  set(target ${library}_kernels_${isa})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${${isa}_sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include .)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  target_compile_definitions(${target} PRIVATE POISE_ISA=${isa} Eigen=PoiseEigen_${isa} NDEBUG)
  target_compile_options(${target} PRIVATE
    ${POISE_WARNINGS} -O3 -fno-math-errno -fno-trapping-math -ffp-contract=fast ${ARGN})
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# Further arguments are options for the compiler, on the kernels.
function(poise_add_library library)
  add_library(${library} STATIC ${sources})
  target_compile_features(${library} PUBLIC cxx_std_20)
  poise_set_up(${library})
  target_link_libraries(${library} PRIVATE Threads::Threads)
  poise_add_kernels(${library} baseline ${ARGN})
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    poise_add_kernels(${library} avx2 -mavx2 -mfma ${ARGN})
    poise_add_kernels(${library} avx512 -mavx512dq -mavx512vl -mfma ${ARGN})
    target_compile_definitions(${library} PRIVATE POISE_X86)
  endif()
endfunction()

poise_add_library(poise)
add_library(poise::poise ALIAS poise)

# The same under the sanitizers, built only when asked for: see scripts/sanitize and scripts/fuzz.
if(POISE_TESTS OR POISE_FUZZ)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  poise_add_library(poise_sanitized -O1 ${POISE_SANITIZERS})
  set_target_properties(poise_sanitized PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_options(poise_sanitized PRIVATE ${POISE_SANITIZED_LEVEL} ${POISE_SANITIZERS})
  target_precompile_headers(poise_sanitized PRIVATE <algorithm> <array> <chrono> <cmath>
    <functional> <map> <memory> <numeric> <optional> <span> <stdexcept> <string> <vector>)
  target_link_options(poise_sanitized PUBLIC ${POISE_SANITIZERS})
endif()
