# Suites: `gpu` needs a GPU, `faulting` makes it fault on purpose, and `slow` runs only when named.
add_test_setup('quick', exclude_suites: 'slow', is_default: true)

have_cpp = add_languages('cpp', native: false, required: false)

foreach folder : [
  'support',
  'unit',
  'shapes',
  'gpu',
  'fault',
  'property',
  'gen',
  'golden',
  'reject',
  'docs',
  'compat',
  'images',
  'mpi',
  'fuzz',
  'consumer',
]
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach
