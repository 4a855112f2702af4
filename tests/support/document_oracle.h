/* Judges our JSON reader by jansson's. The seeded test and the fuzzer share it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* NULL if the two agree about the text, else how they differ. *accepted is our verdict. */
const char *document_oracle_judge(const char *text, size_t length, bool *accepted);
