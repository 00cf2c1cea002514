# Suites: `gpu` needs a GPU, `faulting` makes it fault on purpose, and `slow` runs only when named.
add_test_setup('quick', exclude_suites: 'slow', is_default: true)

have_cpp = add_languages('cpp', native: false, required: false)

subdir('support')
subdir('shapes')
subdir('gpu')
subdir('fault')
subdir('property')
subdir('gen')
subdir('golden')
subdir('reject')
subdir('docs')
subdir('compat')
subdir('images')
subdir('mpi')
subdir('fuzz')
subdir('consumer')
