#include "harness/vm/xml.h"

#include "common/support/text.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>

xmlTextWriterPtr xml_open(xmlBufferPtr *buffer)
{
    *buffer = must(xmlBufferCreate());
    return must(xmlNewTextWriterMemory(*buffer, 0));
}

char *xml_close(xmlTextWriterPtr xml, xmlBufferPtr buffer)
{
    xmlTextWriterEndDocument(xml);
    xmlFreeTextWriter(xml);
    char *text = text_copy((const char *)xmlBufferContent(buffer));
    xmlBufferFree(buffer);
    return text;
}

void xml_begin(xmlTextWriterPtr xml, const char *name, const char *const *attributes)
{
    xmlTextWriterStartElement(xml, BAD_CAST name);
    for (; *attributes; attributes += 2)
        xmlTextWriterWriteAttribute(xml, BAD_CAST attributes[0], BAD_CAST attributes[1]);
}

char *xml_select(const char *document, const char *expression)
{
    const int quietly = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING;
    xmlDocPtr tree = document ? xmlReadDoc(BAD_CAST document, NULL, NULL, quietly) : NULL;
    if (!tree)
        return text_copy("");
    xmlXPathContextPtr context = must(xmlXPathNewContext(tree));
    xmlXPathObjectPtr found = xmlXPathEvalExpression(BAD_CAST expression, context);
    xmlChar *value = must(xmlXPathCastToString(found));
    char *text = text_copy((const char *)value);
    xmlFree(value);
    xmlXPathFreeObject(found);
    xmlXPathFreeContext(context);
    xmlFreeDoc(tree);
    return text;
}
