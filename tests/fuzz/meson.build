# libFuzzer targets, built with clang whatever the project's compiler. Each test is a short seeded
# run; for a long one, start the program by hand with the same -dict.

if under_asan
  test('fuzz', skip, args: 'the fuzzers have their own sanitizers, and run in the plain build')
  subdir_done()
endif

clang = find_program('clang', required: false)
fuzzer_library = 'libclang_rt.fuzzer-@0@.a'.format(host_machine.cpu_family())
if not clang.found() or not fs.is_absolute(run_command(clang, '-print-file-name=' + fuzzer_library, check: false).stdout().strip())
  foreach name : ['fuzz-annotations', 'fuzz-image']
    test(name, skip, args: 'no clang with libFuzzer')
  endforeach
  subdir_done()
endif

fuzzer_command = [
  clang, '-std=c11', '-D_GNU_SOURCE', '-g', '-O1', '-I' + public_include_dir,
  '-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all',
  '@INPUT@', '-o', '@OUTPUT@',
]

annotation_fuzzer = custom_target('fuzz-annotations',
  input: ['annotations.c', annotation_parser_sources],
  output: 'fuzz-annotations',
  depend_files: annotation_parser_headers,
  command: fuzzer_command + ['-I' + meson.project_source_root() / 'gen'])
test('fuzz-annotations', find_program('env'),
  args: [annotation_fuzzer.full_path(), '-seed=1', '-runs=50000', '-max_len=128',
         '-dict=' + meson.current_source_dir() / 'annotations.dict'],
  depends: annotation_fuzzer,
  timeout: 300)

# The whole runtime, without CUDA. Unoptimised, since the build takes longer than the run.
image_fuzzer_flags = ['-O0', '-DXXH_INLINE_ALL']
foreach dir : ['runtime', 'kernels', 'tests/images']
  image_fuzzer_flags += '-I' + meson.project_source_root() / dir
endforeach
image_fuzzer = custom_target('fuzz-image',
  input: ['image.c', seal_source, image_1_code[0], abridged_code[0], image_2_code[0],
          runtime_sources],
  output: 'fuzz-image',
  # It is built anew whenever one of the runtime's headers changes.
  depends: deepcopy_static,
  command: fuzzer_command + image_fuzzer_flags + ['-I' + image_1_build_dir])
test('fuzz-image', find_program('env'),
  args: [image_fuzzer.full_path(), '-seed=1', '-runs=3000',
         '-seed_inputs=@0@,@1@,@2@'.format(image_1, abridged, image_2)],
  depends: image_fuzzer,
  timeout: 300)
