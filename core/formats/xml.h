/* XML as elements that open and close, on top of expat; and text for it. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

/* Names are without their prefixes. */
struct xml_element {
    const char *name;
    const char *parent; /* "" for the root */
    size_t line;
    const char **attributes; /* as it opens; NULL as it closes */
    const char *text;        /* as it closes */
};

typedef bool xml_handler(void *context, const struct xml_element *element, struct error *err);

/* A document that declares an entity is refused, so none is ever expanded or fetched. */
bool xml_read(const char *text, size_t length, xml_handler *handle, void *context,
              struct error *err);

/* "" if it has none of that name. */
const char *xml_attribute(const struct xml_element *element, const char *name);

void xml_append_text(struct buffer *output, const char *text);
