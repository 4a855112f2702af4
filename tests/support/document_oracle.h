/* Compares our JSON reader with jansson's, for both the seeded test and the fuzzer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* NULL if the two agree about the text, else how they differ. *accepted is our verdict. */
const char *document_oracle_judge(const char *text, size_t length, bool *accepted);
