DCGEN := $(shell pkg-config --variable=dcgen deepcopy)
CPPFLAGS += -Iinclude -DWEIGHT=float $(shell pkg-config --cflags deepcopy)
CFLAGS += -MMD
LDLIBS += $(shell pkg-config --libs deepcopy)

app: main.o motif.dc.o
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)

main.o: motif.dc.h

%.dc.c %.dc.h: %.h
	$(DCGEN) $(CPPFLAGS) --depfile $*.dcgen.d $<

-include *.d
