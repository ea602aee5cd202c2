nci_sources += files(
  'battery.c',
  'cores.c',
  'rzip.c',
  'state_file.c',
)
lr_content_sources = files(
  'picture.c',
  'rom.c',
  'unzip.c',
)

# Debian keeps its cores under this name, whatever our own prefix is. Elsewhere it is empty.
multiarch = run_command(cc.cmd_array(), '-print-multiarch', check: false).stdout().strip()
lr_flags = ['-DMULTIARCH="@0@"'.format(multiarch)]
if not builtin
  lr_flags += '-DBUILTIN_CURE="@0@"'.format(builtin_cure)
endif
