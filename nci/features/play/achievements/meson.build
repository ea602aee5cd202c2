nci_sources += files(
  'achievements.c',
  'feed.c',
  'fetched.c',
  'local_judge.c',
  'naming.c',
  'report.c',
  'stored.c',
)
