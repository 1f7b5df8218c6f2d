# make picture
#   Draws docs/picture.png with the graphics shaders of examples/, in the simulator and on lavapipe.

.PHONY: picture
picture: $(BUILD)/spv2gcn
	@MAKEFLAGS= SPV2GCN=$< PYTHONPATH=tests $(PYTHON) -m picture docs/picture.png
