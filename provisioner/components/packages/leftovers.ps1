# Prints the Python distributions that each conda package provides, and which of the named ones another depends on.
function conda_links([string]$Environment) {
    foreach ($record in Get-Entries "$Environment\conda-meta" '*.json') {
        $own, $text = ((Get-Name $record) -replace '-[^-]+-[^-]+$'), [IO.File]::ReadAllText($record)
        foreach ($found in [regex]::Matches($text, '-packages[\\/]+([^\\/"-]+)-[^\\/"]+-info[\\/]+(METADATA|PKG-INFO)"')) {
            "provides`t$own`t$($found.Groups[1].Value)"
        }
        foreach ($name in $args) {
            if ($name -ne $own -and $text -match "(?m)^ *""$([regex]::Escape($name))([ <>=!][^""]*)?"",?\r?$") { "needed`t$name" }
        }
    }
}
