# Like RetroArch, it is the product's surroundings, and is not itself under test.
executable(
  'standin', 'standin.c',
  c_args: ['-Wno-unused-parameter', '-fno-sanitize=all'],
  link_args: ['-fno-sanitize=all'],
  override_options: ['optimization=2'],
  dependencies: [
    glib,
    zlib,
    dependency('lua5.4', 'lua-5.4', 'lua', version: '>=5.4', include_type: 'system'),
    dependency('libpng', include_type: 'system'),
    cc.find_library('dl', required: false),
  ],
)
