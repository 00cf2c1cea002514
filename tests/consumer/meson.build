# Other people's builds. They would need this build's flags to link an instrumented library.
if get_option('b_sanitize') != 'none' or get_option('b_coverage') or meson.is_subproject()
  test('consumer', skip, args: 'the library is instrumented, or a subproject', suite: 'consumer')
  subdir_done()
endif

# They are the longest tests, so they start first.
consumer_settings = {'protocol': 'tap', 'suite': 'consumer', 'timeout': 600, 'priority': 10}

installed_settings = consumer_settings + {
  'args': [
    meson.project_build_root(),
    get_option('prefix'),
    get_option('prefix') / get_option('bindir'),
    get_option('prefix') / get_option('libdir'),
    have_cuda ? nvcc_path : '',
  ],
  'depends': installed_targets,
}
test('installed', find_program('installed'), kwargs: installed_settings)
# Two installs at once would fight over Meson's log of them.
test('raytrace with CMake', find_program('installed'), is_parallel: false,
  kwargs: installed_settings + {'env': {'ONLY': 'raytrace'}, 'suite': 'slow'})

# Each case of these compiles all of deepcopy again.
foreach cases, suite : {'subproject': 'consumer', 'install': 'slow'}
  test('from-source-' + cases, find_program('from-source'),
    args: [meson.project_source_root(), get_option('libclang_prefix'), dcgen.full_path()],
    depends: dcgen,
    kwargs: consumer_settings + {'env': {'ONLY': cases}, 'suite': suite})
endforeach
