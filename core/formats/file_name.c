#include "core/formats/file_name.h"

#include <string.h>
#include <strings.h>

bool file_name_ends_with(const char *name, const char *ending)
{
    return name && strlen(name) >= strlen(ending) &&
           strcasecmp(name + strlen(name) - strlen(ending), ending) == 0;
}
