executable('bench_compare', 'compare.c', dependencies: nci)
executable(
  'bench_alone', 'alone.c',
  c_args: ['-Wno-unused-parameter', '-fno-sanitize=all'],
  link_args: ['-fno-sanitize=all'],
  override_options: ['optimization=2'],
  dependencies: [glib, cc.find_library('dl', required: false)],
)
