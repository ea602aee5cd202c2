executable('bench_compare', 'compare.c', dependencies: nci)
