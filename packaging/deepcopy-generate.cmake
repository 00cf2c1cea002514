# deepcopy_generate(TARGET target HEADERS header... [BASE name] [TYPES type...] [OPTIONS flag...])
#
# Runs dcgen on each header with the target's include directories and definitions, and adds what it
# writes to the target: x.h gives x.dc.h and x.dc.c. With BASE, one run reads all the headers and
# writes name.h and name.c. TYPES become --type, and OPTIONS go to dcgen as they are.
#
# A macro, because a language can't be enabled inside a function.
macro(deepcopy_generate)
  _deepcopy_generate(${ARGV})
  foreach(_deepcopy_language IN LISTS _deepcopy_missing_languages)
    enable_language(${_deepcopy_language})
  endforeach()
endmacro()

function(_deepcopy_generate)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET;BASE" "HEADERS;TYPES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_TARGET OR NOT arg_HEADERS)
    message(FATAL_ERROR "usage: deepcopy_generate(TARGET target HEADERS header... "
      "[BASE name] [TYPES type...] [OPTIONS flag...])")
  elseif(NOT TARGET ${arg_TARGET})
    message(FATAL_ERROR "deepcopy_generate: there is no target ${arg_TARGET}")
  endif()

  set(options "")
  foreach(type IN LISTS arg_TYPES)
    list(APPEND options --type ${type})
  endforeach()
  list(APPEND options ${arg_OPTIONS})

  set(languages "")
  if(arg_BASE)
    _deepcopy_add_run(${arg_TARGET} "${arg_BASE}" "${arg_HEADERS}" "${options}")
  else()
    foreach(header IN LISTS arg_HEADERS)
      get_filename_component(stem "${header}" NAME_WLE)
      _deepcopy_add_run(${arg_TARGET} "${stem}.dc" "${header}" "${options}")
    endforeach()
  endif()

  get_property(enabled GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(REMOVE_ITEM languages ${enabled} "")
  set(_deepcopy_missing_languages "${languages}" PARENT_SCOPE)
endfunction()

# Adds one run of dcgen to `target`, and the language of its output to the caller's `languages`.
function(_deepcopy_add_run target name headers options)
  set(language C)
  set(suffix c)
  if(headers MATCHES "\\.cuh(;|$)")
    set(language CUDA)
    set(suffix cu)
  elseif(headers MATCHES "\\.hpp(;|$)")
    set(language CXX)
    set(suffix cpp)
  endif()
  set(languages ${languages} ${language} PARENT_SCOPE)

  list(TRANSFORM headers PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/]")
  _deepcopy_preprocessor_flags(flags ${target} ${language})
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.dc")
  set(base "${folder}/${name}")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT "${base}.${suffix}" "${base}.h"
    COMMAND deepcopy::dcgen -o "${base}" --depfile "${base}.d" "${flags}" ${headers} ${options}
    DEPENDS deepcopy::dcgen ${headers}
    DEPFILE "${base}.d"
    COMMENT "Generating ${name}.${suffix} and ${name}.h"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE "${base}.${suffix}" "${base}.h")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")

  # CMake shows a custom command only to the targets of its own directory.
  get_target_property(home ${target} BINARY_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
    string(MAKE_C_IDENTIFIER "${target}_${name}" step)
    add_custom_target(${step} DEPENDS "${base}.${suffix}")
    add_dependencies(${target} ${step})
    set_source_files_properties("${base}.${suffix}" "${base}.h"
      TARGET_DIRECTORY ${target} PROPERTIES GENERATED TRUE)
  endif()
endfunction()

# The -I and -D flags that `target` is compiled with, as a list of generator expressions.
function(_deepcopy_preprocessor_flags result target language)
  get_target_property(home ${target} SOURCE_DIR)
  get_directory_property(definitions DIRECTORY "${home}" COMPILE_DEFINITIONS)
  set(definitions "${definitions};$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(flags
    "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
    "$<$<BOOL:$<JOIN:${definitions},>>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>"
    "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,INCLUDE,^-[DI].>")

  # Release builds get NDEBUG this way.
  separate_arguments(words UNIX_COMMAND "${CMAKE_${language}_FLAGS}")
  list(FILTER words INCLUDE REGEX "^-[DI].")
  list(APPEND flags ${words})
  foreach(config IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
    string(TOUPPER "${config}" upper)
    separate_arguments(words UNIX_COMMAND "${CMAKE_${language}_FLAGS_${upper}}")
    list(FILTER words INCLUDE REGEX "^-[DI].")
    list(APPEND flags "$<$<CONFIG:${config}>:${words}>")
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()
