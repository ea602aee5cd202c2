shared_module(
  'tap', 'tap.c',
  name_prefix: '',
  c_args: ['-D_GNU_SOURCE', '-fno-sanitize=all'],
  link_args: ['-fno-sanitize=all'],
  dependencies: cc.find_library('dl', required: false),
)
