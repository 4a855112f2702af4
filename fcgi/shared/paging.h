/* Paging and filtering, the same for every list. */
#pragma once

#include "fcgi/http/request.h"
#include "sql/db/list_filter.h"

/* The filter asks for one row more than the page, which shows whether another page follows. */
bool paging_read_filter(const struct request *request, struct list_filter *filter,
                        struct error *err);

/* Takes over `rows`, which may be NULL, and returns {"NAMEs": rows}, with a cursor as "next" if
 * there are more. Rows have their id as "NAMEId". */
json_t *paging_build_page(const char *name, json_t *rows, const struct list_filter *filter);

/* A cursor is whole numbers with "_" between. Leaves them alone if `text` is NULL. */
bool paging_read_cursor(const char *text, int64_t *parts, size_t count, struct error *err);
