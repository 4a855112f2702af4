/* bandada doctor's checks. Each prints what it finds, and how to mend it. */
#pragma once

#include "core/settings/settings.h"

void finding_ok(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A warning does not make the doctor fail. */
void finding_warning(const char *remedy, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void finding_fault(const char *remedy, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
int findings_fault_count(void);

/* `configuration` is NULL for nginx's usual one. It needs whatever rights we were started with. */
void doctor_check_nginx(const struct settings *settings, const char *configuration);

/* In the data folder. */
void doctor_check_broker(const struct settings *settings);
