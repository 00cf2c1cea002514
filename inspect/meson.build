dcinspect = executable('dcinspect',
  'get_json.c', 'get_npy.c', 'json.c', 'main.c', 'quote.c', 'select.c', 'text.c', 'value.c',
  c_args: '-DVERSION="@0@"'.format(meson.project_version()),
  include_directories: runtime_include,
  dependencies: deepcopy_static_dep,
  install: true)
meson.override_find_program('dcinspect', dcinspect)
install_man('dcinspect.1')
