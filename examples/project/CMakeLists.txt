cmake_minimum_required(VERSION 3.18)
project(scale C)
set(GROUP_SIZE 64 CACHE STRING "The work-group size under test")

find_package(OpenCL REQUIRED)
add_executable(scale scale.c)
target_link_libraries(scale OpenCL::OpenCL)

enable_testing()
find_program(CLCHECK clcheck REQUIRED)

function(add_checked_test name target)
  add_test(NAME ${name} COMMAND ${CLCHECK} run --config ${PROJECT_SOURCE_DIR}/clcheck.toml
    --log ${PROJECT_BINARY_DIR}/${name}.jsonl -- $<TARGET_FILE:${target}> ${ARGN})
endfunction()

add_checked_test(small-groups scale 16)
add_checked_test(chosen-groups scale ${GROUP_SIZE})
