compilers_libasan = run_command(cc.cmd_array(), '-print-file-name=libasan.so', check: false)
dccheck = executable('dccheck',
  'main.c', 'process.c', 'program.c', 'sanitizer.c',
  c_args: [
    '-DVERSION="@0@"'.format(meson.project_version()),
    '-DCOMPILERS_LIBASAN="@0@"'.format(compilers_libasan.stdout().strip()),
  ],
  include_directories: [public_include, runtime_include],
  dependencies: dl_dep,
  install: true)
meson.override_find_program('dccheck', dccheck)
install_man('dccheck.1')
