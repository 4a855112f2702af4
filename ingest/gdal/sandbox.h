/* Has the kernel confine this process, whatever a file may persuade GDAL to try. */
#pragma once

#include "core/base/error.h"

/* From here on, the process can compute, and use the descriptors that it has. It cannot open a
 * file, make a socket, or start or signal another process. After `seconds` it says so on standard
 * error, and exits. It needs no privilege. */
bool sandbox_enter(unsigned seconds, unsigned memory_mb, struct error *err);
