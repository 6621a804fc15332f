// Found only where the system has no <omp.h>. It lets host code that uses OpenMP be parsed; none of it is run.
#pragma once
#pragma clang system_header

extern "C" {
int omp_get_max_threads(void);
int omp_get_num_procs(void);
int omp_get_num_threads(void);
int omp_get_thread_num(void);
int omp_in_parallel(void);
void omp_set_dynamic(int);
void omp_set_num_threads(int);
double omp_get_wtick(void);
double omp_get_wtime(void);
}
