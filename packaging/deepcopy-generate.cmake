# deepcopy_generate(TARGET target [HEADERS header...] [SOURCES source...] [BASE name]
#                   [TYPES type...] [OPTIONS flag...])
#
# Runs dcgen on each header with the flags that the target is compiled with, and adds what it writes
# to the target: x.h gives x.dc.h and x.dc.c. With BASE, one run reads all the headers and writes
# name.h and name.c. TYPES become --type, and OPTIONS go to dcgen as they are. Each of the SOURCES
# holds its own types, and x.cu gives x.dc.h alone.
#
# A custom command has no language, so it can't evaluate $<COMPILE_LANGUAGE:...>. file(GENERATE)
# can. It writes the target's settings for one language to a file, and at build time
# deepcopy-run.cmake turns that file into dcgen's command line.
#
# A macro, because a language can't be enabled inside a function.
macro(deepcopy_generate)
  _deepcopy_generate(${ARGV})
  foreach(_deepcopy_language IN LISTS _deepcopy_missing_languages)
    enable_language(${_deepcopy_language})
  endforeach()
endmacro()

function(_deepcopy_generate)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET;BASE" "HEADERS;SOURCES;TYPES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_TARGET OR NOT (arg_HEADERS OR arg_SOURCES))
    message(FATAL_ERROR "usage: deepcopy_generate(TARGET target [HEADERS header...] "
      "[SOURCES source...] [BASE name] [TYPES type...] [OPTIONS flag...])")
  elseif(NOT TARGET ${arg_TARGET})
    message(FATAL_ERROR "deepcopy_generate: there is no target ${arg_TARGET}")
  endif()

  set(options "")
  foreach(type IN LISTS arg_TYPES)
    list(APPEND options --type ${type})
  endforeach()
  list(APPEND options ${arg_OPTIONS})

  set(languages "")
  set(inputs ${arg_HEADERS} ${arg_SOURCES})
  if(arg_BASE)
    _deepcopy_add_run(${arg_TARGET} "${arg_BASE}" "${inputs}" "${options}")
  else()
    foreach(header IN LISTS inputs)
      get_filename_component(stem "${header}" NAME_WLE)
      _deepcopy_add_run(${arg_TARGET} "${stem}.dc" "${header}" "${options}")
    endforeach()
  endif()

  get_property(enabled GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(REMOVE_ITEM languages ${enabled} "")
  set(_deepcopy_missing_languages "${languages}" PARENT_SCOPE)
endfunction()

# Sets `language` and `suffix` for the source that dcgen will write. The rules are dcgen's own.
function(_deepcopy_choose_language headers options)
  if(headers MATCHES "\\.cuh(;|$)")
    set(language CUDA PARENT_SCOPE)
    set(suffix cu PARENT_SCOPE)
  elseif(headers MATCHES "\\.(hpp|hh|hxx|h\\+\\+)(;|$)" OR
         options MATCHES "(^|;)(--?std[=;][a-z]+\\+\\+[^;]*|(-x)?c\\+\\+(-header)?)(;|$)")
    set(language CXX PARENT_SCOPE)
    set(suffix cpp PARENT_SCOPE)
  else()
    set(language C PARENT_SCOPE)
    set(suffix c PARENT_SCOPE)
  endif()
endfunction()

# Sets `is_source` if dcgen will write only a header for `input`. As in dcgen, a source file that
# stands among the HEADERS counts if it includes that header.
function(_deepcopy_check_for_source input name)
  set(found "")
  get_filename_component(path "${input}" ABSOLUTE)
  if(input IN_LIST arg_SOURCES)
    set(found TRUE)
  elseif(input MATCHES "\\.(c|cu|cpp|cc|cxx|c\\+\\+|C)$" AND EXISTS "${path}")
    get_filename_component(header "${name}.h" NAME)
    string(REGEX REPLACE "[].+*?^$()|[]" "\\\\\\0" header "${header}")
    file(STRINGS "${path}" found REGEX "^[ \t]*#[ \t]*include.*[\"</]${header}[\">]")
  endif()
  string(COMPARE NOTEQUAL "${found}" "" is_source)
  set(is_source ${is_source} PARENT_SCOPE)
endfunction()

# Sets `language` to the one that the source is compiled as, and tells dcgen through `options`.
function(_deepcopy_choose_source_language target source)
  get_filename_component(path "${source}" ABSOLUTE)
  get_source_file_property(language "${path}" TARGET_DIRECTORY ${target} LANGUAGE)
  if(source MATCHES "\\.cu$")
    set(language CUDA)
  elseif(language STREQUAL "CUDA")
    if(NOT "--" IN_LIST options)
      list(APPEND options --)
    endif()
    set(options ${options} -xcuda PARENT_SCOPE)
  elseif(source MATCHES "\\.c$" AND NOT language STREQUAL "CXX")
    set(language C)
  else()
    set(language CXX)
  endif()
  set(language ${language} PARENT_SCOPE)
endfunction()

# Adds one run of dcgen to `target`, and the language of its output to the caller's `languages`.
function(_deepcopy_add_run target name headers options)
  _deepcopy_check_for_source("${headers}" "${name}")
  if(is_source)
    _deepcopy_choose_source_language(${target} "${headers}")
    set(outputs "${name}.h")
  else()
    _deepcopy_choose_language("${headers}" "${options}")
    set(outputs "${name}.${suffix}" "${name}.h")
  endif()
  set(languages ${languages} ${language} PARENT_SCOPE)
  list(JOIN outputs " and " description)

  list(TRANSFORM headers PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/]")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.dc")
  set(base "${folder}/${name}")
  list(TRANSFORM outputs PREPEND "${folder}/")
  set(settings "${base}.settings-$<CONFIG>.cmake")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/deepcopy-run.cmake")
  file(MAKE_DIRECTORY "${folder}")
  _deepcopy_write_settings("${settings}" ${target} ${language} "${base}" "${headers}" "${options}")
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND "${CMAKE_COMMAND}" "-DSETTINGS=${settings}" -P "${script}"
    DEPENDS deepcopy::dcgen "${script}" "${settings}" ${headers}
    DEPFILE "${base}.d"
    COMMENT "Generating ${description}"
    VERBATIM)
  target_sources(${target} PRIVATE ${outputs})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")

  # CMake shows a custom command only to the targets of its own directory.
  get_target_property(home ${target} BINARY_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
    string(MAKE_C_IDENTIFIER "${target}_${name}" step)
    add_custom_target(${step} DEPENDS ${outputs})
    add_dependencies(${target} ${step})
    set_source_files_properties(${outputs} TARGET_DIRECTORY ${target} PROPERTIES GENERATED TRUE)
  endif()
endfunction()

function(_deepcopy_write_settings path target language base headers options)
  set(dcgen "$<TARGET_FILE:deepcopy::dcgen>")
  set(content "")
  foreach(name IN ITEMS dcgen language base headers options)
    string(APPEND content "set(${name} [==[${${name}}]==])\n")
  endforeach()
  # The first four include what the target inherits. _deepcopy_record_variables sets the last four.
  foreach(name IN ITEMS
      COMPILE_DEFINITIONS INCLUDE_DIRECTORIES COMPILE_OPTIONS COMPILE_FEATURES
      TYPE DEFINE_SYMBOL ${language}_STANDARD ${language}_EXTENSIONS
      DEEPCOPY_${language}_FLAGS DEEPCOPY_${language}_DEFAULT DEEPCOPY_${language}_INCLUDES
      DEEPCOPY_FIRST_INCLUDES)
    string(APPEND content "set(${name} [==[$<TARGET_PROPERTY:${target},${name}>]==])\n")
  endforeach()
  set(config_flags "DEEPCOPY_${language}_FLAGS_$<MAKE_C_IDENTIFIER:$<UPPER_CASE:$<CONFIG>>>")
  string(APPEND content
    "set(target_name [==[${target}]==])\n"
    "set(config_flags [==[$<TARGET_PROPERTY:${target},${config_flags}>]==])\n"
    "set(COMPILE_FLAGS [==[$<GENEX_EVAL:$<TARGET_PROPERTY:${target},COMPILE_FLAGS>>]==])\n")
  file(GENERATE OUTPUT "${path}" CONTENT "${content}"
    CONDITION "$<COMPILE_LANGUAGE:${language}>" TARGET ${target})

  # The variables may still change, and a language that is yet to be enabled has none so far.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
    CALL _deepcopy_record_variables [==[${target}]==] ${language})")
endfunction()

# Generator expressions can't read variables, so this copies those of the target's directory into
# properties of the target.
function(_deepcopy_record_variables target language)
  get_target_property(home ${target} BINARY_DIR)
  macro(_deepcopy_read result variable)
    get_directory_property(${result} DIRECTORY "${home}" DEFINITION ${variable})
  endmacro()

  _deepcopy_read(flags CMAKE_${language}_FLAGS)
  if(CMAKE_CROSSCOMPILING)
    _deepcopy_read(triple CMAKE_${language}_COMPILER_TARGET)
    if(NOT triple)
      set(triple "${CMAKE_SYSTEM_PROCESSOR}-linux-gnu")
    endif()
    string(PREPEND flags "--target=${triple} ")
  endif()
  if(CMAKE_SYSROOT)
    string(PREPEND flags "\"--sysroot=${CMAKE_SYSROOT}\" ")
  endif()

  _deepcopy_read(default CMAKE_${language}_STANDARD_DEFAULT)
  _deepcopy_read(includes CMAKE_${language}_STANDARD_INCLUDE_DIRECTORIES)
  set_target_properties(${target} PROPERTIES
    DEEPCOPY_${language}_FLAGS "${flags}"
    DEEPCOPY_${language}_DEFAULT "${default}"
    DEEPCOPY_${language}_INCLUDES "${includes}")

  _deepcopy_read(current CMAKE_INCLUDE_CURRENT_DIR)
  if(current)
    get_target_property(source ${target} SOURCE_DIR)
    set_property(TARGET ${target} PROPERTY DEEPCOPY_FIRST_INCLUDES "${home}" "${source}")
  endif()

  _deepcopy_read(build_type CMAKE_BUILD_TYPE)
  foreach(config IN LISTS build_type CMAKE_CONFIGURATION_TYPES)
    string(TOUPPER "${config}" config)
    _deepcopy_read(flags CMAKE_${language}_FLAGS_${config})
    string(MAKE_C_IDENTIFIER "${config}" config)
    set_property(TARGET ${target} PROPERTY DEEPCOPY_${language}_FLAGS_${config} "${flags}")
  endforeach()
endfunction()
