cmake_minimum_required(VERSION 3.18)
project(slotwise-c-examples LANGUAGES C CXX)

option(SLOTWISE_STRICT "Make warnings errors, and require Vulkan and Valgrind" OFF)
option(SLOTWISE_BENCHMARK "Build the benchmark, which needs SPIRV-Tools" OFF)

# The shaders and the selector's tables are in the folder above. In an archive, the library is above that.
get_filename_component(EXAMPLES .. ABSOLUTE)
find_package(slotwise 0.1 CONFIG REQUIRED HINTS "${EXAMPLES}/..")

set(required)
add_compile_options(-Wall -Wextra -pedantic)
if(SLOTWISE_STRICT)
  set(required REQUIRED)
  add_compile_options(-Werror)
endif()
find_package(Threads REQUIRED)
find_package(Vulkan ${required})
find_program(VALGRIND valgrind ${required})

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
enable_testing()

# Adds a test that runs `program`, and another that runs it under Valgrind.
function(add_checked_test name program)
  add_test(NAME ${name} COMMAND ${program} ${ARGN} WORKING_DIRECTORY "${EXAMPLES}")
  if(VALGRIND)
    add_test(NAME ${name}-valgrind WORKING_DIRECTORY "${EXAMPLES}"
      COMMAND "${VALGRIND}" --quiet --error-exitcode=1 --leak-check=full $<TARGET_FILE:${program}> ${ARGN})
  endif()
endfunction()

# The examples.

add_library(common OBJECT common.c)
target_link_libraries(common PUBLIC slotwise::slotwise)

add_executable(link link.c)
target_link_libraries(link PRIVATE common)
add_test(NAME link COMMAND link lit.vert.spv lit.frag.spv WORKING_DIRECTORY "${EXAMPLES}")

add_executable(link-static link.c common.c)
target_link_libraries(link-static PRIVATE slotwise::static)
add_checked_test(link-static link-static lit.vert.spv lit.frag.spv)

add_executable(selector selector/main.c selector/registers.c selector/select.c selector/table.c)
target_compile_definitions(selector PRIVATE "TABLES_FOLDER=\"${EXAMPLES}/selector/tables\"")
target_link_libraries(selector PRIVATE common)
add_checked_test(selector selector --reload --batch pipelines.txt)

if(Vulkan_FOUND)
  add_executable(draw draw/main.c draw/scene.c)
  target_link_libraries(draw PRIVATE common Vulkan::Vulkan)
  add_test(NAME draw COMMAND draw lit.vert.spv lit.frag.spv WORKING_DIRECTORY "${EXAMPLES}")
  if(NOT SLOTWISE_STRICT)
    set_tests_properties(draw PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endif()

if(SLOTWISE_BENCHMARK)
  find_package(SPIRV-Tools-opt CONFIG REQUIRED)
  add_executable(benchmark benchmark.cpp)
  target_link_libraries(benchmark PRIVATE slotwise::slotwise SPIRV-Tools-opt)
  # SPIRV-Tools may come with a newer C++ runtime than the compiler's, which is loaded in its place.
  target_link_options(benchmark PRIVATE LINKER:--allow-shlib-undefined)
endif()

# The tests. Each prints only if it fails, so any output shows that the library has printed.

add_library(support OBJECT tests/support.c)
target_link_libraries(support PUBLIC slotwise::slotwise)

foreach(source arguments.c damaged.c driver.c engine.c threads.c wrapper.cpp)
  get_filename_component(name ${source} NAME_WE)
  add_executable(test-${name} tests/${source})
  target_link_libraries(test-${name} PRIVATE common support Threads::Threads)
  add_checked_test(${name} test-${name})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION .)
endforeach()

# Valgrind has only the default floating-point mode.
add_executable(test-float-mode tests/float_mode.c)
target_link_libraries(test-float-mode PRIVATE common support m)
add_test(NAME float-mode COMMAND test-float-mode)

add_executable(batch tests/batch.c)
target_link_libraries(batch PRIVATE common)
