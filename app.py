"""Start the dashboard from a checkout: `python app.py`."""

from dashboard.cli import main

if __name__ == "__main__":
    main()
