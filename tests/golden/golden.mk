# make golden   rewrites tests/golden/gfx*/ with what the compiler gives now

.PHONY: golden
golden: $(BUILD)/spv2gcn
	@PYTHONPATH=tests $(PYTHON) -m golden '$<'
