/* Reads the paging and filter parameters that all list routes share, and builds a page of a
 * list. */
#pragma once

#include "fcgi/http/request.h"
#include "sql/db/list_filter.h"

/* The filter asks for one row more than the page, which shows whether another page follows. */
bool paging_read_filter(const struct request *request, struct list_filter *filter,
                        struct error *err);

/* Returns {"NAMEs": rows}, with a cursor as "next" if there are more rows. Each row must have its
 * id as "NAMEId". Takes over the reference to `rows`, and returns NULL if `rows` is NULL. */
json_t *paging_build_page(const char *name, json_t *rows, const struct list_filter *filter);

typedef json_t *list_loader(struct db *db, const struct list_filter *filter, struct error *err);

/* Replies with such a page, for the request's filter. The rows are loaded and sent a few hundred at
 * a time, so a long page needs neither much memory nor a long lock. */
bool paging_write_page(struct request *request, const char *name, struct db *db, list_loader *load,
                       struct error *err);

/* Reads a cursor, which is `count` whole numbers joined by "_". Leaves `parts` unchanged if `text`
 * is NULL. */
bool paging_read_cursor(const char *text, int64_t *parts, size_t count, struct error *err);
