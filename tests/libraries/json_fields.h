#ifndef TESTS_LIBRARIES_JSON_FIELDS_H
#define TESTS_LIBRARIES_JSON_FIELDS_H

#include <cjson/cJSON.h>
#include <deepcopy/annotate.h>

DC_FIELD(cJSON, next, DC_ONE);
DC_FIELD(cJSON, prev, DC_REF);
DC_FIELD(cJSON, child, DC_ONE);
DC_FIELD(cJSON, valuestring, DC_STRING);
DC_FIELD(cJSON, string, DC_STRING);

#endif
