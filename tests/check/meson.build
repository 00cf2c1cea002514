mistakes_code = static_library('mistakes', 'mistakes.c', dcgen_generator.process('structs.h'),
  include_directories: public_include)
mistakes = executable('mistakes', link_whole: mistakes_code, dependencies: deepcopy_dep)
mistakes_static = executable('mistakes-static', link_whole: mistakes_code,
  dependencies: deepcopy_static_dep)

# A sanitized build saves the time that this takes to compile.
scene = []
if have_cpp and not under_asan
  scene = executable('scene', 'scene.cpp',
    custom_target(
      input: 'scene.hpp',
      output: ['scene.dc.cpp', 'scene.dc.h'],
      depfile: 'scene.dc.d',
      command: dcgen_command),
    override_options: ['cpp_std=c++17', 'optimization=0'],
    dependencies: deepcopy_dep)
endif

check_env = mpirun_env + ['CC=' + ' '.join(cc.cmd_array())]
foreach backend, settings : test_backends
  test('dccheck-' + backend, find_program('command.sh'),
    args: [dccheck, mistakes, mistakes_static, scene],
    kwargs: settings + {'env': settings['env'] + check_env})
endforeach

# In a sanitized build it would only repeat the samples' own tests.
if build_samples and not under_asan
  foreach backend, suite : {'host': [], 'cuda': 'gpu'}
    test('dccheck-samples-' + backend, find_program('samples.py'),
      args: [dccheck, meson.global_build_root() / 'meson-info/intro-tests.json', backend],
      suite: suite,
      kwargs: tap_settings)
  endforeach
endif
