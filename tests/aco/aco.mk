# make check-aco CORPUS=DIR [SCRIPTS=DIR]
#   Runs ACO's code for the modules and Amber scripts in the simulator. See docs/drawing.md.

.PHONY: check-aco
check-aco:
	$(if $(CORPUS)$(SCRIPTS),,$(error name a folder of .spv files: make check-aco CORPUS=DIR))
	@PYTHONPATH=tests $(PYTHON) -m aco -j "$$(nproc)" $(if $(CORPUS),'$(CORPUS)') \
	    $(if $(SCRIPTS),'$(SCRIPTS)')
