/* Checks the annotated stubs of lua/api against what scripts are really given. */
#pragma once

/* A script, for the caller to free, that defines two functions and then goes on with `body`:
 * declared("CLASS TABLE ...") is the set of their fields and functions in the stubs, and
 * check("CLASS TABLE ...", value) raises unless the value has exactly that set. */
char *stubs_script(const char *stubs_path, const char *body);
