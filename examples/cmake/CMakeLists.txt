# Embeds GLSL shaders in a program, compiled for two GPUs:
#
#   cmake -B build -DCMAKE_PREFIX_PATH=/where/spv2gcn/is/installed && cmake --build build

cmake_minimum_required(VERSION 3.20)
project(game C)
find_package(spv2gcn 0.1 REQUIRED)

add_executable(game main.c)
target_link_libraries(game PRIVATE spv2gcn::library)

set(gpus gfx1030 gfx1100)
spv2gcn_add_shaders(game GPUS ${gpus} SOURCES shaders/particles.comp
                    OPTIONS --min-waves 8 --no-spill)
spv2gcn_add_shaders(game GPUS ${gpus} SOURCES shaders/sparks.vert shaders/sparks.frag
                    PIPELINE shaders/sparks.json)
