/* Reads XML as a series of opening and closing elements, using expat, and escapes text for writing
 * XML. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

/* Names have no namespace prefix. */
struct xml_element {
    const char *name;
    const char *parent; /* "" for the root */
    size_t line;
    const char **attributes; /* set when the element opens; NULL when it closes */
    const char *text;        /* set when the element closes */
};

typedef bool xml_handler(void *context, const struct xml_element *element, struct error *err);

/* A document that declares an entity is refused, so none is ever expanded or fetched. */
bool xml_read(const char *text, size_t length, xml_handler *handle, void *context,
              struct error *err);

/* Likewise for a document that has been cut short, so elements may still be open at its end. */
bool xml_read_start(const char *text, size_t length, xml_handler *handle, void *context,
                    struct error *err);

/* Returns "" if the element has no such attribute. */
const char *xml_attribute(const struct xml_element *element, const char *name);

void xml_append_text(struct buffer *output, const char *text);
