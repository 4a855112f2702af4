/* bandada doctor's checks. Each prints what it finds, and how to mend it. */
#pragma once

void findings_ok(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A warning does not make the doctor fail. */
void findings_warning(const char *remedy, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void findings_fault(const char *remedy, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
int findings_fault_count(void);
