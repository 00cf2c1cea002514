# It links programs as a user would, which a sanitized library doesn't allow.
if get_option('b_sanitize') == 'none'
  test('dcgen-sources', find_program('sources.sh'),
    kwargs: dcgen_test_settings + {
      'depends': [dcgen, deepcopy_shared],
      'env': dcgen_test_settings['env'] + {
        'LIBRARY': deepcopy_shared.full_path(),
        'NVCC': have_cuda ? nvcc.full_path() : '',
      },
    })
else
  test('dcgen-sources', skip, args: 'the library is sanitized')
endif

# deepcopy.hpp has one source, which nvcc compiles if there is one. C++20 is for std::span.
hpp_flags = ['-std=c++20', '-I' + support_include_dir]
if have_cuda
  hpp_command = []
  foreach word : nvcc_ptx_flags
    hpp_command += word.startswith('-std=') or word == '-O2' ? [] : word
  endforeach
  hpp_code = custom_target(
    input: 'hpp.cpp',
    output: '@BASENAME@.dc.h',
    depfile: '@BASENAME@.dc.d',
    command: dcgen_command + hpp_flags + ['--', '-xcuda'])
  hpp_sources = custom_target(
    input: 'hpp.cpp',
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    depends: hpp_code,
    command: [nvcc, hpp_command, hpp_flags, '-x', 'cu', '-I@OUTDIR@', nvcc_compile])
elif have_cpp
  hpp_sources = ['hpp.cpp', dcgen_source_generator.process('hpp.cpp', extra_args: hpp_flags)]
else
  test('hpp', skip, args: 'no C++ compiler')
  subdir_done()
endif

hpp = executable('hpp', hpp_sources,
  override_options: have_cuda ? [] : ['cpp_std=c++20', 'optimization=0'],
  dependencies: [support_dep, deepcopy_dep])
foreach backend, settings : test_backends
  test('hpp-' + backend, hpp, kwargs: settings)
endforeach
