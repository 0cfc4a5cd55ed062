from wordpace.cli import app

app(prog_name="wordpace")
