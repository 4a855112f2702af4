/* Prints the findings of `bandada doctor`, each with its remedy, and counts the faults. */
#pragma once

void findings_ok(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A fault makes `bandada doctor` exit with 1, and a warning does not. */
void findings_warning(const char *remedy, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void findings_fault(const char *remedy, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
int findings_fault_count(void);
