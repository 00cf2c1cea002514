project('app', 'c')

deepcopy = dependency('deepcopy')
dcgen = generator(find_program('dcgen'),
  output: ['@BASENAME@.dc.c', '@BASENAME@.dc.h'],
  depfile: '@BASENAME@.dc.d',
  arguments: ['-o', '@BUILD_DIR@/@BASENAME@.dc', '--depfile', '@DEPFILE@', '@INPUT@', '@EXTRA_ARGS@'])

flags = ['-I' + meson.current_source_dir() / 'include', '-DWEIGHT=float']
executable('app', 'main.c', dcgen.process('motif.h', extra_args: flags),
  c_args: flags,
  dependencies: deepcopy)
