nci_sources += files('ranges.c', 'set_file.c', 'sight.c')
if rcheevos.found()
  nci_sources += files('conditions.c', 'judge.c', 'rule.c', 'syntax.c')
else
  nci_sources += files('absent.c')
endif
