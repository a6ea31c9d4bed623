Import-Module Storage
. ./Helpers.ps1
$Retries = 3

<# Sends a decoy build. #>
function Send-Build {
    param([string]$Path, [int]$Count = 1)
    $token = $env:API_TOKEN
    $env:MODE = 'decoy'
    Write-Log -decoy "decoy $(Get-Stamp) $Path" decoy
    [Uploader]::new().Send(@{ decoy = $Path })
}

filter Select-Large($Size) { $_ }

enum Stage { Test; Live }

class Uploader : Client, IDisposable {
    [string]$Url
    Uploader() { }
    [void] Send([object]$Item) {
        $this.Connect(@"
decoy
"@)
    }
}
