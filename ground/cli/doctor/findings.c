#include "ground/cli/doctor/findings.h"

#include <stdarg.h>
#include <stdio.h>

static int fault_count;

__attribute__((format(printf, 3, 0))) static void print(const char *verdict, const char *remedy,
                                                        const char *format, va_list arguments)
{
    printf("%-6s", verdict);
    vprintf(format, arguments);
    printf("\n");
    if (remedy) {
        printf("      %s\n", remedy);
    }
    fflush(stdout);
}

void findings_ok(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print("ok", NULL, format, arguments);
    va_end(arguments);
}

void findings_warning(const char *remedy, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print("note", remedy, format, arguments);
    va_end(arguments);
}

void findings_fault(const char *remedy, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print("FAIL", remedy, format, arguments);
    va_end(arguments);
    fault_count++;
}

int findings_fault_count(void)
{
    return fault_count;
}
