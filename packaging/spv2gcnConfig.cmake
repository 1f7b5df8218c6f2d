# find_package(spv2gcn) gives the program spv2gcn::spv2gcn, the library spv2gcn::library, and
#
#   spv2gcn_add_shaders(<target> GPUS <gpu>... SOURCES <file>... [PIPELINE <state.json>]
#                       [SUFFIX <text>] [OPTIONS <option>...] [GLSLANG_OPTIONS <option>...])
#
# For the GPU gfx1030 and the source blur.comp, <target> can then include "gfx1030/blur.comp.h",
# which defines the array blur_comp_gfx1030. A source is GLSL, or a .spv or .spvasm file. SUFFIX
# follows `blur.comp` in both names, and tells apart the variants of one source. OPTIONS are
# spv2gcn's. Call it in the directory that defines <target>, as often as needed.

cmake_policy(PUSH)
# Earlier versions take depfiles only with Ninja.
cmake_policy(VERSION 3.20...3.25)

if(NOT TARGET spv2gcn::spv2gcn)
  get_filename_component(_spv2gcn_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_executable(spv2gcn::spv2gcn IMPORTED)
  set_target_properties(spv2gcn::spv2gcn PROPERTIES
    IMPORTED_LOCATION "${_spv2gcn_prefix}/bin/spv2gcn")
  add_library(spv2gcn::library STATIC IMPORTED)
  set_target_properties(spv2gcn::library PROPERTIES
    IMPORTED_LOCATION "${_spv2gcn_prefix}/lib/libspv2gcn.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_spv2gcn_prefix}/include"
    INTERFACE_LINK_LIBRARIES m)
  unset(_spv2gcn_prefix)
endif()

# The further arguments are glslang's. Calls that differ only in their GPUs share the module.
function(_spv2gcn_compile_glsl source module)
  get_property(recipe SOURCE "${module}" PROPERTY SPV2GCN_RECIPE)
  if(recipe STREQUAL "${source};${ARGN}")
    return()
  elseif(recipe)
    message(FATAL_ERROR "spv2gcn_add_shaders: two variants would write ${module}; give a SUFFIX")
  endif()
  set_property(SOURCE "${module}" PROPERTY SPV2GCN_RECIPE "${source};${ARGN}")
  find_program(SPV2GCN_GLSLANG NAMES glslangValidator glslang REQUIRED)
  add_custom_command(OUTPUT "${module}"
    COMMAND "${SPV2GCN_GLSLANG}" --quiet --target-env vulkan1.2 ${ARGN} --depfile "${module}.d"
            -o "${module}" "${source}"
    DEPENDS "${source}"
    DEPFILE "${module}.d"
    VERBATIM)
endfunction()

# The further arguments are spv2gcn's.
function(_spv2gcn_embed target folder name module gpu pipeline)
  string(REPLACE ":xnack+" "_xnack" label "${gpu}")
  string(REPLACE ":xnack-" "_noxnack" label "${label}")
  string(MAKE_C_IDENTIFIER "${name}_${label}" symbol)
  set(header "${folder}/${label}/${name}.h")
  if(pipeline)
    set(pipeline_option --pipeline "${pipeline}")
  else()
    set(pipeline_option)
  endif()
  add_custom_command(OUTPUT "${header}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}/${label}"
    COMMAND spv2gcn::spv2gcn -t "${gpu}" --emit c --name "${symbol}" ${pipeline_option} ${ARGN}
            -MF "${header}.d" -o "${header}" "${module}"
    DEPENDS spv2gcn::spv2gcn "${module}" ${pipeline}
    DEPFILE "${header}.d"
    COMMENT "Compiling ${name} for ${gpu}"
    VERBATIM)
  target_sources(${target} PRIVATE "${header}")
endfunction()

function(spv2gcn_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PIPELINE;SUFFIX"
                        "GPUS;SOURCES;OPTIONS;GLSLANG_OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_GPUS OR NOT arg_SOURCES)
    message(FATAL_ERROR "spv2gcn_add_shaders takes a target, then GPUS ... SOURCES ...")
  endif()
  if(arg_PIPELINE)
    get_filename_component(arg_PIPELINE "${arg_PIPELINE}" ABSOLUTE)
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.shaders")
  file(MAKE_DIRECTORY "${folder}")
  target_include_directories(${target} PRIVATE "${folder}")

  foreach(source IN LISTS arg_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    if(name MATCHES "^(.*)\\.(spv|spvasm)$")
      set(name "${CMAKE_MATCH_1}${arg_SUFFIX}")
      set(module "${source}")
    else()
      set(name "${name}${arg_SUFFIX}")
      set(module "${folder}/${name}.spv")
      _spv2gcn_compile_glsl("${source}" "${module}" ${arg_GLSLANG_OPTIONS})
    endif()
    foreach(gpu IN LISTS arg_GPUS)
      _spv2gcn_embed(${target} "${folder}" "${name}" "${module}" "${gpu}" "${arg_PIPELINE}"
                     ${arg_OPTIONS})
    endforeach()
  endforeach()
endfunction()

cmake_policy(POP)
