# Optimises one shader and links two others, again whenever an input changes.
cmake_minimum_required(VERSION 3.18)
project(shaders LANGUAGES NONE)

find_program(SLOTWISE slotwise REQUIRED)
set(IN ${CMAKE_CURRENT_SOURCE_DIR}/..)

add_custom_command(
  OUTPUT blur.comp.spv
  COMMAND ${SLOTWISE} opt -O --strip-debug ${IN}/blur.comp.spv -o blur.comp.spv
  DEPENDS ${IN}/blur.comp.spv
  VERBATIM)

# Linked stages work only together, so one command makes them all.
add_custom_command(
  OUTPUT lit/lit.vert.spv lit/lit.frag.spv
  COMMAND ${SLOTWISE} link ${IN}/lit.vert.spv ${IN}/lit.frag.spv -o lit
  DEPENDS ${IN}/lit.vert.spv ${IN}/lit.frag.spv
  VERBATIM)

add_custom_target(shaders ALL DEPENDS blur.comp.spv lit/lit.vert.spv lit/lit.frag.spv)
