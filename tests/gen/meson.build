# For the scripts that test dcgen as a program, here and in golden/ and reject/.
dcgen_test_settings = {
  'protocol': 'tap',
  'timeout': 300,
  'depends': dcgen,
  'env': {
    'DCGEN': dcgen.full_path(),
    'INCLUDE': public_include_dir,
    'CC': ' '.join(cc.cmd_array()),
    'CXX': have_cpp ? ' '.join(meson.get_compiler('cpp').cmd_array()) : '',
  },
}

test('dcgen-command', find_program('command.sh'), kwargs: dcgen_test_settings)
test('dcgen-constants', find_program('constants.sh'), kwargs: dcgen_test_settings)
test('dcgen-scale', find_program('scale.sh'), kwargs: dcgen_test_settings)
test('dcgen-examples', find_program('examples.sh'),
  args: files('../../docs/annotations.md', '../../docs/recipes.md'),
  kwargs: dcgen_test_settings)

generated_code_sources = ['disguised.c', 'expressions.c', 'forms.c', dcgen_generator.process('disguised.h', 'forms.h')]
if have_cpp
  classes_code = custom_target('classes.dc',
    input: 'classes.hpp',
    output: ['classes.dc.cpp', 'classes.dc.h'],
    depfile: 'classes.dc.d',
    command: dcgen_command)
  generated_code_sources += ['classes.cpp', classes_code]
  test('dcgen-libraries', find_program('libraries.sh'), kwargs: dcgen_test_settings)
  test('dcgen-large-libraries', find_program('libraries.sh'), args: 'large', suite: 'slow', kwargs: dcgen_test_settings)
  containers_code = custom_target('gen-containers.dc',
    input: 'containers.hpp',
    output: ['containers.dc.cpp', 'containers.dc.h'],
    depfile: 'containers.dc.d',
    command: dcgen_command + ['-std=c++20'])
  test('dcgen-containers', executable('generated-containers', 'containers.cpp', containers_code,
      override_options: ['cpp_std=c++20', 'optimization=0'],
      dependencies: [support_dep, deepcopy_static_dep]),
    kwargs: test_backends['host'])
else
  test('dcgen-classes', skip, args: 'no C++ compiler')
endif
test('dcgen-code', executable('generated-code', generated_code_sources,
    override_options: have_cpp ? ['cpp_std=c++17'] : [],
    dependencies: [support_dep, deepcopy_static_dep]),
  kwargs: test_backends['host'])

# The macros for parts must mean the same, and draw no warning, in C, C++ and CUDA.
parts_code = custom_target(
  input: 'parts.h',
  output: ['@BASENAME@.dc.c', '@BASENAME@.dc.h'],
  depfile: '@BASENAME@.dc.d',
  command: dcgen_command)
parts_sources = ['parts.c', parts_code]
if have_cpp
  parts_sources += ['parts.cpp', classes_code]
endif
test('part-macros', executable('part-macros', parts_sources,
    include_directories: runtime_include,
    override_options: ['warning_level=3'] + (have_cpp ? ['cpp_std=c++17'] : []),
    dependencies: [support_dep, deepcopy_static_dep]),
  kwargs: test_backends['host'])
if have_cpp and have_cuda
  parts_object = custom_target(
    input: 'parts.cpp',
    output: 'parts.cu.o',
    depfile: 'parts.cu.d',
    depends: [parts_code, classes_code],
    command: nvcc_command + ['-x', 'cu', '-I@CURRENT_SOURCE_DIR@', '-I@OUTDIR@', '-I' + support_include_dir] + nvcc_compile)
  test('part-macros-nvcc', executable('part-macros-nvcc', 'parts.c', parts_code, classes_code, parts_object,
      include_directories: runtime_include,
      override_options: ['cpp_std=c++17'],
      dependencies: [support_dep, deepcopy_static_dep]),
    kwargs: test_backends['host'])
endif

# That nvcc takes it is the test.
if have_cuda
  particles = custom_target('particles.dc',
    input: 'particles.cuh',
    output: ['particles.dc.cu', 'particles.dc.h'],
    depfile: 'particles.dc.d',
    command: dcgen_command)
  custom_target('particles.dc.o',
    input: particles[0],
    output: 'particles.dc.o',
    depfile: 'particles.dc.o.d',
    command: nvcc_command + nvcc_compile,
    build_by_default: true)
else
  test('dcgen-cuda-header', skip, args: 'no nvcc')
endif

subdir('one_file')
