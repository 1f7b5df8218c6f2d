"""What test_passes.py needs to run the middle end's passes on IR text and judge the results."""
